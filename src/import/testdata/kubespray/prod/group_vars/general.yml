node_labels: {tier: general}
