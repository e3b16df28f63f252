# One row for each level that a user has had; valid_to is empty for the current one.
key: [user_id, valid_from]
fields:
  user_id:    {type: bigint, required: true}
  level:      {type: text, in: [bronze, silver, gold]}
  valid_from: {type: timestamp, required: true}
  valid_to:   {type: timestamp}
checks:
  - {measure: rejected, above: 0, then: block}
