"""Running libmxnet's jobs quickly. `runner` joins the parts; none of them changes the output."""
