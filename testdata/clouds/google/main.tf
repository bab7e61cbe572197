terraform {
  required_providers {
    google = { source = "hashicorp/google" }
  }
}

provider "google" {
  access_token = "test"
  project      = "shop-prod"
  region       = "europe-west1"
}

# The state has no project or region for these, and the metadata has the id common_metadata.

resource "google_compute_network" "main" {
  name = "main"
}

resource "google_compute_address" "web" {
  name = "web"
}

resource "google_project_iam_binding" "viewers" {
  project = "shop-prod"
  role    = "roles/viewer"
  members = ["group:staff@example.com"]
}

resource "google_compute_project_metadata" "all" {
  metadata = { team = "shop" }
}

# The state has one `disk`, with no name.

resource "google_compute_instance" "web" {
  name         = "web"
  zone         = "europe-west1-b"
  machine_type = "n1-standard-1"

  boot_disk {
    initialize_params {
      image = "debian-8"
    }
  }
  network_interface {
    network = "main"
    access_config {}
  }
}

# The state has these values under other names.

resource "google_compute_instance_group_manager" "workers" {
  name               = "workers"
  zone               = "europe-west1-b"
  base_instance_name = "worker"
  target_size        = 2

  version {
    instance_template = "https://www.googleapis.com/compute/v1/projects/shop-prod/global/instanceTemplates/worker"
  }
}

resource "google_container_cluster" "apps" {
  name                  = "apps"
  location              = "europe-west1-b"
  initial_node_count    = 3
  enable_shielded_nodes = false

  master_auth {
    client_certificate_config {
      issue_client_certificate = true
    }
  }
}

# The state has 0 or "" for what is not set here.

resource "google_compute_router_nat" "out" {
  name                               = "out"
  router                             = "main"
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_sql_database_instance" "orders" {
  name             = "orders"
  database_version = "MYSQL_5_7"

  settings {
    tier = "db-f1-micro"
  }
}

# The state has one google_project_services, a type that is gone.

resource "google_project_service" "apis" {
  for_each = toset(["compute.googleapis.com", "sqladmin.googleapis.com"])

  project            = "shop-prod"
  service            = each.key
  disable_on_destroy = true
}

# The state has an empty map and an empty set, over which today's provider would replace it.

resource "google_storage_notification" "uploads" {
  bucket         = "uploads"
  payload_format = "JSON_API_V1"
  topic          = "projects/shop-prod/topics/uploads"
}

# The cluster has no `state`, which the provider plans as READY.

resource "google_bigtable_instance" "events" {
  name          = "events"
  instance_type = "PRODUCTION"

  cluster {
    cluster_id = "events-a"
    zone       = "europe-west1-b"
    num_nodes  = 3
  }
}
