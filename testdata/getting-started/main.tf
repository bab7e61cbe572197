resource "tls_private_key" "ca" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "ca" {
  key_algorithm         = tls_private_key.ca.algorithm
  private_key_pem       = tls_private_key.ca.private_key_pem
  is_ca_certificate     = true
  validity_period_hours = 438000
  allowed_uses          = ["cert_signing"]

  subject {
    common_name = "Example root CA"
  }
}

resource "local_file" "ca" {
  filename = "${path.module}/ca.pem"
  content  = tls_self_signed_cert.ca.cert_pem
}

resource "random_string" "2fa_seed" {
  length  = 16
  special = false
}

output "ca.expires" {
  value = tls_self_signed_cert.ca.validity_end_time
}
