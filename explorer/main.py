"""What `panel serve explorer` runs for each visitor."""

import sys

from hmmscope_explorer.shell.app import explorer_for_visitor
from hmmscope_explorer.shell.catalog import catalog_from_arguments

explorer_for_visitor(catalog_from_arguments(sys.argv[1:])).servable(title="hmmscope")
