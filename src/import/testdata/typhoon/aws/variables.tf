variable "name" {
  type    = string
  default = "trial"
}

variable "ssh_key" {
  default = <<-KEY
    ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g
  KEY
}
