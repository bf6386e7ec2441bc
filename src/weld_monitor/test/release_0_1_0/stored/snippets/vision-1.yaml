vision:
  model: my-model          # for every region not listed below
  models:
    wire: my-transfer      # regions that share a model share a batch
    arc: ""                # not judged
  defects:                 # needed where a model has no class named good
    spray: good
    globular: irregular_transfer
