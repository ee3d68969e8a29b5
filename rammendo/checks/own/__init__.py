"""Our own checker. It finds what axe cannot, by using a page and by measuring what it draws."""
