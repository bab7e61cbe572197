provider "aws" {
  region = "eu-west-1"
}

resource "aws_eip" "nat" {
  vpc = true
}

resource "aws_redshift_cluster" "reports" {
  cluster_identifier = "reports"
  node_type          = "dc2.large"
  encrypted          = true
}

resource "aws_route53_zone" "main" {
  name = "example.com"
}
