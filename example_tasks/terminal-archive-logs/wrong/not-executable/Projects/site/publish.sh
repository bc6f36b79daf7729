#!/bin/sh
echo "Publishing the site"
