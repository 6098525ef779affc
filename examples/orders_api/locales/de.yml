de:
  attributes:
    reference: "Referenz"
    quantity: "Menge"
    note: "Notiz"
    state: "Status"
  errors:
    format: "%{attribute} %{message}"
    messages:
      blank: "darf nicht leer sein"
      greater_than: "muss über %{count} liegen"
      less_than: "muss unter %{count} liegen"
      too_long: "darf höchstens %{count} Zeichen haben"
      taken: "gehört zu einer anderen Bestellung"
      missing: "fehlt"
      wrong_type: "hat den falschen Typ oder einen unzulässigen Wert"
      comma_in_number: "darf kein Komma enthalten"
      point_in_integer: "darf keinen Punkt enthalten"
      duplicate_member: "ist mehrfach angegeben"
      unknown_member: "ist kein bekanntes Feld"
      not_allowed: "lässt sich nicht ändern"
      illegal_transition: "kann nicht auf diesen Wert wechseln"
    attributes:
      base:
        syntax: "Ungültiges JSON in Zeile %{line}, Spalte %{column}"
        wrong_type: "Erwartet wird ein JSON-Objekt"
        key_reused: "Dieser Idempotency-Key gehört zu einer anderen Anfrage"
        stale_version: "Die Bestellung wurde inzwischen geändert"
        not_found: "Unter dieser Adresse gibt es nichts"
        too_large: "Die Anfrage ist zu groß"
        bad_request: "Die Anfrage ist nicht lesbar"
        bad_if_match: 'If-Match muss * oder ein ETag wie "1" sein'
        bad_page_size: "size muss zwischen 1 und 100 liegen"
        invalid_cursor: "Der Cursor gehört nicht zu dieser Liste"
        internal_error: "Im Dienst ist ein Fehler aufgetreten"
        send_again: "Datenbankfehler; bitte das Formular noch einmal absenden"
        unavailable: "Datenbankfehler; bitte mit demselben Idempotency-Key wiederholen"
