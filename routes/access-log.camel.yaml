# Follows the web server's logs in data/logs, through rotation. Try it with a copy of routes/samples/access.log.
- route:
    id: access_log
    from:
      uri: etl:tail:data/logs?include=access.log
      steps:
        - to: etl:read?format=combined
        - to: etl:load:ods_access
