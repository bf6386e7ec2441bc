# The keys of the recipe that one process was given as parameters. The others take them over.

std_msgs/Header header
string sender       # the executable
string values_json  # an object with keys such as "bead.lag_mm"
