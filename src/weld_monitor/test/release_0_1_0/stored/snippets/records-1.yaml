records:
  bags: true
  quota_gb: 200
