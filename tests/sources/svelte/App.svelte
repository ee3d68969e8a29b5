<script>
  import Contact from "./Contact.svelte";
  import Header from "./Header.svelte";
  import Wools from "./Wools.svelte";

  let { shop, order, wools } = $props();
</script>

<Header {shop} />
<main>
  {#if location.pathname.includes("contact")}
    <Contact {order} />
  {:else}
    <Wools {wools} />
  {/if}
</main>
