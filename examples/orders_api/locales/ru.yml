ru:
  attributes:
    reference: "Номер"
    quantity: "Количество"
    note: "Примечание"
    state: "Статус"
  errors:
    format: "%{attribute}: %{message}"
    messages:
      blank: "нужно заполнить"
      greater_than: "нужно число больше %{count}"
      less_than: "нужно число меньше %{count}"
      too_long:
        one: "максимум %{count} символ"
        few: "максимум %{count} символа"
        many: "максимум %{count} символов"
        other: "максимум %{count} символа"
      taken: "занят другим заказом"
      missing: "нужно указать"
      wrong_type: "неверный тип или недопустимое значение"
      comma_in_number: "нужно число без запятой"
      point_in_integer: "нужно число без точки"
      duplicate_member: "указано несколько раз"
      unknown_member: "такого поля нет"
      not_allowed: "нельзя изменить"
      illegal_transition: "такой переход невозможен"
    attributes:
      base:
        syntax: "Ошибка в JSON: строка %{line}, столбец %{column}"
        wrong_type: "Ожидается объект JSON"
        key_reused: "Этот Idempotency-Key относится к другому запросу"
        stale_version: "Заказ уже изменён"
        not_found: "По этому адресу ничего нет"
        too_large: "Запрос слишком велик"
        bad_request: "Не удалось прочитать запрос"
        bad_if_match: 'В If-Match нужен символ * или один ETag, например "1"'
        bad_page_size: "size должен быть от 1 до 100"
        invalid_cursor: "Курсор не относится к этому списку"
        internal_error: "Сбой сервиса"
        send_again: "Сбой базы данных; отправьте форму ещё раз"
        unavailable: "Сбой базы данных; повторите запрос с тем же Idempotency-Key"
