# What a file leaves out comes in the library's English.
en:
  errors:
    attributes:
      reference:
        taken: "belongs to another order"
