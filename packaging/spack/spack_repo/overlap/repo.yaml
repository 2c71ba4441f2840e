repo:
  namespace: overlap
  api: v2.0
