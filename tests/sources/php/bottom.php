  </main>
</body>
</html>
