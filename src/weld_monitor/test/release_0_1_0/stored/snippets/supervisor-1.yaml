supervisor:
  reactions: {undercut: warn, toe_angle: record, lack_of_fusion: adjust}
  defect_holds_s: {contamination: 1.0}
trims:
  wire_feed_percent: 8
  remedies: {lack_of_fusion: 5}  # 5% more deposit while it lasts
