"""Pages, cards and figures that know proteins. Generic code finds them by file name, and never imports them."""
