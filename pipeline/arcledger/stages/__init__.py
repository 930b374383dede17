"""What `dvc repro` calls. Each module is one stage."""
