defaults: [newton, _self_]

solver: sgd
