# What a sense drew of one sample, for the record: about once a second, and more often of a defect.

std_msgs/Header header  # of the sample
string sense
string caption
bool suspect            # it shows a defect
uint8[] jpeg
uint8[] clean_jpeg      # of a defect: the same pixels with nothing drawn on them; or empty
uint8[] heat_jpeg       # of a defect: what speaks for it, as a heat map; or empty
