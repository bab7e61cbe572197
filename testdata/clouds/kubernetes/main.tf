terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

provider "kubernetes" {
  host = "http://127.0.0.1:9"
}

# The state has the pod's fields directly in the template, and no metadata there.

resource "kubernetes_replication_controller" "web" {
  metadata {
    name = "web"
  }
  spec {
    replicas = 2
    selector = { app = "web" }

    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        automount_service_account_token = false

        container {
          name  = "web"
          image = "nginx:1.13"

          resources {
            limits   = { cpu = "250m", memory = "256Mi" }
            requests = { cpu = "100m", memory = "64Mi" }
          }
        }
        volume {
          name = "site"

          config_map {
            name         = "site"
            default_mode = "0744"
          }
        }
      }
    }
  }
}

# The state has the limits as a block, and the mode as the number 484.

resource "kubernetes_deployment" "web" {
  metadata {
    name = "web"
  }
  spec {
    replicas = 2

    selector {
      match_labels = { app = "web" }
    }
    template {
      metadata {
        labels = { app = "web" }
      }
      spec {
        automount_service_account_token = false

        container {
          name  = "web"
          image = "nginx:1.13"

          resources {
            limits   = { cpu = "250m", memory = "256Mi" }
            requests = { cpu = "100m", memory = "64Mi" }
          }
        }
        volume {
          name = "site"

          config_map {
            name         = "site"
            default_mode = "0744"
          }
        }
      }
    }
  }
}

# The state has role_ref as a map.

resource "kubernetes_role_binding" "readers" {
  metadata {
    name = "readers"
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = "reader"
  }
  subject {
    kind = "Group"
    name = "staff"
  }
}

# The state lacks arguments that these gained.

resource "kubernetes_service" "web" {
  metadata {
    name = "web"
  }
  spec {
    selector = { app = "web" }

    port {
      port        = 80
      target_port = 8080
    }
  }
}

resource "kubernetes_secret" "login" {
  metadata {
    name = "login"
  }
  data = { password = "throwaway" }
}
