customElements.define(
  "loyalty-card",
  class extends HTMLElement {
    connectedCallback() {
      this.attachShadow({ mode: "open" }).innerHTML = `
        <style>
          div { padding: 4px 20px; border-radius: 10px; background: #3b2a20; color: #fff }
          small { color: #8d7a6c; font-size: 14px }
        </style>
        <div><p>Every tenth loaf is free. <small>Ask for a stamp card at the counter.</small></p></div>`;
    }
  },
);
