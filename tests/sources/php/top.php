<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, user-scalable=no">
  <title><?= htmlspecialchars($data->shop) ?></title>
  <link rel="stylesheet" href="/shop.css">
</head>
<body>
  <?php include "header.php"; ?>
  <main>
