# Loads each file that a partner puts on an SFTP server. It is off until partner.sftp.host is set.
- route:
    id: partner_files
    precondition: "'{{partner.sftp.host:}}' != ''"
    from:
      uri: sftp://{{partner.sftp.host:localhost}}/outbox
      parameters:
        username: "{{partner.sftp.username:etl}}"
        privateKeyFile: "{{partner.sftp.key-file:keys/partner}}"
        delay: 30000
      steps:
        - to: etl:read
        - to: etl:load:ods_partner
