"""How a client plays back what the server has sent, a little in the past and all on one timeline."""
