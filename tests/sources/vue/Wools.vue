<script setup>
defineProps(["wools"]);
</script>

<template>
  <h1>Wool</h1>
  <h4>In stock</h4>
  <ul class="wools">
    <li v-for="wool in wools" :key="wool.name"><img :src="wool.image"> {{ wool.name }} <span class="price">{{ wool.price }}</span></li>
    <div>More next week</div>
  </ul>
  <p class="faint">Prices include tax.</p>
</template>
