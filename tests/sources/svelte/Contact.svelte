<script>
  let { order } = $props();
</script>

<h1>Contact</h1>
<form action="/contact.html">
  <label for="phone">Phone</label>
  <input id="phone" type="tel" autocomplete="phone">
  <input type="email" name="mail">
  <button type="submit" tabindex={order}>Send</button>
</form>
<p class="faint">Prices include tax.</p>
