<script>
  let { shop } = $props();
</script>

<header>
  <img src="/logo.png">
  <span class='faint'>{shop}</span>
  <nav>
    <a href="/index.html">Wool</a>
    <a href="/contact.html" tabindex=2>Contact</a>
  </nav>
</header>

<style>
  header { padding: 4px; }
</style>
