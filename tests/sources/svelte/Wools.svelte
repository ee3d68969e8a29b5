<script>
  let { wools } = $props();
</script>

<h1>Wool</h1>
<h4>In stock</h4>
<ul class="wools">
  {#each wools as wool}
  <li><img src={wool.image}> {wool.name} <span class="price">{wool.price}</span></li>
  {/each}
  <div>More next week</div>
</ul>
<p class="faint">Prices include tax.</p>
