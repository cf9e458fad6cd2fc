from .notebook import correspondence_plot as correspondence_plot
from .notebook import emission_heatmap as emission_heatmap
from .notebook import explore as explore
from .notebook import mutation_heatmap as mutation_heatmap
from .notebook import state_graph as state_graph
from .notebook import track_plot as track_plot
from .notebook import transition_heatmap as transition_heatmap
from .notebook import trellis_plot as trellis_plot
