# The table generator plans releases of this chart, since the provider plans none without one.
apiVersion: v2
name: zq
version: 0.0.1-zq
