# pytest takes this only from the top folder. The rest is in tests/conftest.py, so the examples need no test extras.
pytest_plugins = ["pytester"]
