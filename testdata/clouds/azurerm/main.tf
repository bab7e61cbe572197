terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

variable "token_url" {
  type = string
}

provider "azurerm" {
  use_cli                         = false
  use_msi                         = true
  msi_endpoint                    = var.token_url
  subscription_id                 = "00000000-0000-0000-0000-00000000aaaa"
  resource_provider_registrations = "none"

  features {}
}

locals {
  tenant        = "00000000-0000-0000-0000-00000000bbbb"
  subscription  = "/subscriptions/00000000-0000-0000-0000-00000000aaaa"
  load_balancer = "${azurerm_resource_group.shop.id}/providers/Microsoft.Network/loadBalancers/web"
}

resource "azurerm_resource_group" "shop" {
  name     = "Shop"
  location = "westeurope"
}

# The state has these values, or the fixed parts of the id, in another letter case.

resource "azurerm_network_interface" "win" {
  name                = "win"
  location            = "westeurope"
  resource_group_name = "Shop"
  dns_servers         = ["10.0.0.9", "10.0.0.4"] # a set in the state

  ip_configuration {
    name                          = "main"
    private_ip_address_allocation = "Dynamic"
    subnet_id                     = azurerm_subnet.web.id
  }
}

resource "azurerm_network_security_rule" "rdp" {
  name                        = "rdp"
  resource_group_name         = "Shop"
  network_security_group_name = "web"
  access                      = "Allow"
  direction                   = "Inbound"
  protocol                    = "Tcp"
  priority                    = 100
  source_port_range           = "*"
  destination_port_range      = "3389"
  source_address_prefix       = "10.0.0.0/8"
  destination_address_prefix  = "*"
}

resource "azurerm_log_analytics_workspace" "logs" {
  name                = "logs"
  location            = "westeurope"
  resource_group_name = "Shop"
  sku                 = "PerGB2018"
}

resource "azurerm_key_vault" "keys" {
  name                = "shopkeys"
  location            = "westeurope"
  resource_group_name = "Shop"
  sku_name            = "standard"
  tenant_id           = local.tenant

  access_policy {
    tenant_id          = local.tenant
    object_id          = local.tenant
    secret_permissions = ["Get", "List"]
  }
}

# The provider's own step would ask the API how the group is spelled.

resource "azurerm_dns_zone" "shop" {
  name                = "example.com"
  resource_group_name = "Shop"
}

# The state has these values under other names.

resource "azurerm_subnet" "web" {
  name                              = "web"
  resource_group_name               = "Shop"
  virtual_network_name              = "main"
  address_prefixes                  = ["10.0.1.0/24"]
  private_endpoint_network_policies = "Enabled"
}

resource "azurerm_public_ip" "web" {
  name                = "web"
  location            = "westeurope"
  resource_group_name = "Shop"
  allocation_method   = "Static"
  sku                 = "Basic"
}

resource "azurerm_lb_rule" "http" {
  name                           = "http"
  loadbalancer_id                = local.load_balancer
  backend_address_pool_ids       = ["${local.load_balancer}/backendAddressPools/web"]
  frontend_ip_configuration_name = "public"
  frontend_port                  = 80
  backend_port                   = 80
  protocol                       = "Tcp"
}

resource "azurerm_virtual_machine_extension" "setup" {
  name                 = "setup"
  virtual_machine_id   = azurerm_virtual_machine.win.id
  publisher            = "Microsoft.Compute"
  type                 = "CustomScriptExtension"
  type_handler_version = "1.9"
}

resource "azurerm_kubernetes_cluster" "apps" {
  name                = "apps"
  location            = "westeurope"
  resource_group_name = "Shop"
  dns_prefix          = "apps"

  default_node_pool {
    name       = "main"
    node_count = 2
    vm_size    = "Standard_D2_v2"
  }
  service_principal {
    client_id     = local.tenant
    client_secret = "throwaway"
  }
}

resource "azurerm_role_definition" "reader" {
  name              = "reader"
  scope             = local.subscription
  assignable_scopes = [local.subscription]

  permissions {
    actions = ["*/read"]
  }

  lifecycle {
    postcondition {
      condition     = self.role_definition_resource_id != null
      error_message = "An assignment could not refer to this role."
    }
  }
}

# The account is older than these arguments, so it has their first defaults.

resource "azurerm_storage_account" "files" {
  name                             = "shopfiles"
  location                         = "westeurope"
  resource_group_name              = "Shop"
  account_kind                     = "Storage"
  account_tier                     = "Standard"
  account_replication_type         = "LRS"
  cross_tenant_replication_enabled = true
  min_tls_version                  = "TLS1_0"
}

# The block could hold a secret, and holds none.

resource "azurerm_virtual_machine" "win" {
  name                  = "win"
  location              = "westeurope"
  resource_group_name   = "Shop"
  vm_size               = "Standard_A1"
  network_interface_ids = [azurerm_network_interface.win.id]

  storage_os_disk {
    name          = "os"
    create_option = "FromImage"
  }
  os_profile_windows_config {
    provision_vm_agent = true
  }
}

# The state has an azurerm_recovery_services_protection_policy_vm, a type that is gone.

resource "azurerm_backup_policy_vm" "daily" {
  name                = "daily"
  resource_group_name = "Shop"
  recovery_vault_name = "shop"

  backup {
    frequency = "Daily"
    time      = "23:00"
  }
  retention_daily {
    count = 10
  }
}

# Today's provider fails in its own step for each of these. The cluster's secret was emptied, too.

resource "azurerm_kubernetes_cluster" "jobs" {
  name                              = "jobs"
  location                          = "westeurope"
  resource_group_name               = "Shop"
  dns_prefix                        = "apps"
  role_based_access_control_enabled = false

  default_node_pool {
    name       = "main"
    node_count = 2
    vm_size    = "Standard_D2_v2"
  }
  service_principal {
    client_id     = local.tenant
    client_secret = "throwaway"
  }
}

resource "azurerm_virtual_machine_scale_set" "web" {
  name                = "web"
  location            = "westeurope"
  resource_group_name = "Shop"
  upgrade_policy_mode = "Manual"

  sku {
    name     = "Standard_A1"
    tier     = "Standard"
    capacity = 2
  }
  os_profile {
    admin_username       = "ops"
    computer_name_prefix = "web"
  }
  network_profile {
    name    = "main"
    primary = true

    ip_configuration {
      name      = "main"
      primary   = true
      subnet_id = azurerm_subnet.web.id
    }
  }
  storage_profile_os_disk {
    create_option     = "FromImage"
    caching           = "ReadWrite"
    managed_disk_type = "Standard_LRS"
  }
}
