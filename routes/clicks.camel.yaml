# Events that clients push to /events. It is off until clicks.enabled=true is set.
- route:
    id: clicks
    precondition: "{{clicks.enabled:false}}"
    from:
      uri: platform-http:/events
      steps:
        - to: etl:read
        - to: etl:validate:ods_click
        - to: etl:load:ods_click
