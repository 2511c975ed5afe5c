# Recipes
owner: kitchen
tasks:
  - title: Add the model
    completed: true
  - title: "Add the list"   # first screen
    completed: false
    parallel_group: 1
  - title: Add the form
    parallel_group: 1
  - title: Add search
    parallel_group: 2
    completed: false # not yet
    details: |
      Rank by title.
