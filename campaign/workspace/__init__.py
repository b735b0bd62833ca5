"""An open campaign folder, and the steps that the loop and the Campaign class are made of."""
