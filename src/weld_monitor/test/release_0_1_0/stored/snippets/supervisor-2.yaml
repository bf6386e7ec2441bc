jobs: {1: bracket.yaml, 7: flange.yaml}
