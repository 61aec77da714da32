name: rated_folders
root: ???
