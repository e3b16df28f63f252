key: []                  # two clicks may be alike
owner: data-team
fields:
  user_id:    {type: bigint}
  action:     {type: text, required: true, in: [view, click, cart, buy]}
  page:       {type: text, maxLength: 2000}
  event_time: {type: timestamp, required: true}
checks:
  - {measure: rejected, above: 5%}
