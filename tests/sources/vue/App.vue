<script setup>
import Contact from "./Contact.vue";
import ShopHeader from "./ShopHeader.vue";
import Wools from "./Wools.vue";

defineProps(["shop", "order", "wools"]);
const contact = location.pathname.includes("contact");
</script>

<template>
  <ShopHeader :shop="shop" />
  <main>
    <Contact v-if="contact" :order="order" />
    <Wools v-else :wools="wools" />
  </main>
</template>
