type Props = { order: number };

export function Contact({ order }: Props) {
  return (
    <>
      <h1>Contact</h1>
      <form action="/contact.html" onSubmit={(event) => event.preventDefault()}>
        <label htmlFor="phone">Phone</label>
        <input id="phone" type="tel" autoComplete="phone" />
        <input type="email" name="mail" />
        <button type="submit" tabIndex={order}>
          Send
        </button>
      </form>
      <p className="faint">Prices include tax.</p>
    </>
  );
}
