project: shop
development_status:
  epic-1: in-progress
  1-1-add-items: done
  1-2-remove-items: ready-for-dev # next
  epic-1-retrospective: optional
  epic-2: backlog
  2-1-pay: backlog
