export const Header = ({ shop }) => (
  <header>
    <img src="/logo.png" />
    <span className="faint" style={{ fontWeight: 400, marginLeft: 4 }}>
      {shop}
    </span>
    <nav>
      <a href="/index.html">Wool</a>
      <a href="/contact.html" tabIndex={2}>
        Contact
      </a>
    </nav>
  </header>
);
