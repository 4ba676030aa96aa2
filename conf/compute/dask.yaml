backend: dask
address: tcp://127.0.0.1:8786 # a running `dask scheduler`
