"""What the product knows of each language, and the text models. It imports nothing of ours."""
