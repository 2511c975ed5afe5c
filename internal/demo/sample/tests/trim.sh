expect trim "  a b " "a b"
