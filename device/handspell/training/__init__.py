"""What `handspell train` needs: data sets, training and quantising. The service never loads it."""
