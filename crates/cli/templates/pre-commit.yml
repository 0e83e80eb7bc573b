- repo: local
  hooks:
    - id: NAME
      name: NAME
      entry: COMMAND
      language: system
      always_run: true
      pass_filenames: false
      verbose: true
