<?php include "top.php"; ?>
<h1>Wool</h1>
<h4>In stock</h4>
<ul class="wools">
  <?php foreach ($data->wools as $wool): ?>
  <li><img src="<?= $wool->image ?>"> <?= $wool->name ?> <span class="price"><?= $wool->price ?></span></li>
  <?php endforeach; ?>
  <div>More next week</div>
</ul>
<p class="faint">Prices include tax.</p>
<?php include "bottom.php"; ?>
