# What a sense drew of one sample, for the record: about once a second, and more often of a defect.

std_msgs/Header header  # of the sample
string sense
string caption
bool suspect            # it shows a defect
uint8[] jpeg
