<header>
  <img src="/logo.png">
  <span class='faint'><?= htmlspecialchars($data->shop) ?></span>
  <nav>
    <a href="/index.html">Wool</a>
    <a href="/contact.html" tabindex=2>Contact</a>
  </nav>
</header>
