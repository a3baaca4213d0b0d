# Each form of the language, for comparing the reader with HashiCorp's.
// A second style of comment,
/* and a third,
   over two lines: a = 1 */

text     = "tab\t quote\" backslash\\ grüß \u00e9 \U0001F600 # not a comment // nor /* this */"
escaped  = "$${kept} %%{kept} $ $$ 100% {braces}"
joined   = "a${"b"}c${2}${true}"
numbers  = [0, 007, -12, 1.5, 2.0, 1e3, 25E-2, - 4]
nothing  = null
with-dash = false /* before the end of the line */ # and after
größe    = (3)

plain = <<EOT
  kept as it is: \n "quotes" # and this
$${kept}

  EOT

indented = <<-EOT
    first
      second

    third
    EOT

empty = <<EOT
EOT

nested = {
  bare = 1, "quoted key" : [
    [], {}, # A comment within a list.
    { deep = { deeper = "yes" } },
  ]
  2 = "a number as a key"
  for = "a keyword as a key"
}

call      = merge({ a = "}" }, [for x in var.list : x]...)
provided  = provider::text::trim("a")
condition = var.a == 1 && !var.b ? "x" : var.c != 2 ? "y" : "z"
sum       = (1 + var.a
  * 3) % 2
splat     = aws_instance.web.*.tags[*].name
index     = var.map["key"][0].name
grouped   = { for key, value in var.map : value => key... if key != "" }
directive = "%{ if var.a }yes%{ else }no%{ endif }"
inner     = "${join(",", ["${var.a}-}", "\""])}"
script = <<-EOT
  %{ for name in var.names ~}
  echo ${upper(
  name)}
  %{ endfor ~}
EOT

block "first" second {
  inside { one_line = true }
  inside {}
}
