// Prices are in €, which is more than one byte.
export function Wools({ wools }) {
  return (
    <>
      <h1>Wool</h1>
      <h4>In stock</h4>
      <ul className="wools">
        {wools.map((wool) => (
          <li key={wool.name}>
            <img src={wool.image} /> {wool.name} <span className="price">{wool.price}</span>
          </li>
        ))}
        <div>More next week</div>
      </ul>
      <p style={{ color: "#aaa" }}>Prices include tax.</p>
    </>
  );
}
